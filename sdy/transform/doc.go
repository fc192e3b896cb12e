// Package transform holds the small passes of the sdy dialect and its
// canonicalization patterns.
//
// Each pass is a plain function on a verified module, and leaves it verified
// and computing the same values. [Passes] wraps them under Shardy's names.
package transform
