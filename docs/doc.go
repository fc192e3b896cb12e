// Package docs holds Shardwright's manual, and the tests that keep it true.
package docs
