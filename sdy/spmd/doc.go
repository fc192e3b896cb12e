// Package spmd is the front door of the partitioner. [Partition] turns a StableHLO
// program on global tensors, with sdy or GSPMD annotations, into the program that
// each device runs. [Check] runs both on simulated devices and compares them.
package spmd
