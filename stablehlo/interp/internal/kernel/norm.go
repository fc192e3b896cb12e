package kernel

import "github.com/shardwright/shardwright/dialect/tensor"

// A Norm holds the attributes of a batch normalization. Its kernels work in
// float64 and round once at the end.
type Norm struct {
	Feature int64
	Epsilon float64
}

// spread expands a value for each feature to the shape of x.
func (n Norm) spread(k *Env, perFeature, x *tensor.Tensor) *tensor.Tensor {
	SameShape(perFeature.Shape(), x.Shape()[n.Feature:n.Feature+1])
	return k.Broadcast(k.Convert(perFeature, tensor.Float64), x.Shape(), []int64{n.Feature})
}

// sum adds up each feature of a float64 tensor.
func (n Norm) sum(k *Env, x *tensor.Tensor) *tensor.Tensor {
	return k.Sum(x, Others(x.Rank(), []int64{n.Feature}))
}

// average divides each feature's sum by the number of its elements in x.
func (n Norm) average(k *Env, sum, x *tensor.Tensor) *tensor.Tensor {
	count := float64(x.Len() / max(sum.Len(), 1))
	return k.Map(unary(func(s float64) float64 { return s / count }), tensor.Float64, sum)
}

func (n Norm) deviation(k *Env, variance *tensor.Tensor) *tensor.Tensor {
	shift := unary(func(v float64) float64 { return v + n.Epsilon })
	return k.Apply("sqrt", k.Map(shift, tensor.Float64, k.widened(variance)))
}

func (n Norm) standardized(k *Env, x, mean, variance *tensor.Tensor) *tensor.Tensor {
	centered := k.Apply("subtract", k.widened(x), n.spread(k, mean, x))
	return k.Apply("divide", centered, n.spread(k, n.deviation(k, variance), x))
}

// Moments returns the mean and the variance of each feature of x.
func (k *Env) Moments(n Norm, x *tensor.Tensor) (mean, variance *tensor.Tensor) {
	wide := k.widened(x)
	mean = n.average(k, n.sum(k, wide), x)
	variance = n.average(k, n.sum(k, k.Apply("square", k.Apply("subtract", wide, n.spread(k, mean, x)))), x)
	return k.Convert(mean, x.DType()), k.Convert(variance, x.DType())
}

// Normalize standardizes each feature of x, and then scales and shifts it.
func (k *Env) Normalize(n Norm, x, scale, offset, mean, variance *tensor.Tensor) *tensor.Tensor {
	scaled := k.Apply("multiply", n.standardized(k, x, mean, variance), n.spread(k, scale, x))
	return k.Convert(k.Apply("add", scaled, n.spread(k, offset, x)), x.DType())
}

// NormalizeGradients carries the gradient dy back through a normalization by x's own moments.
func (k *Env) NormalizeGradients(n Norm, x, scale, mean, variance, dy *tensor.Tensor) (dx, dScale, dOffset *tensor.Tensor) {
	z := n.standardized(k, x, mean, variance)
	dy = k.widened(dy)
	dOffset, dScale = n.sum(k, dy), n.sum(k, k.Apply("multiply", dy, z))
	dx = k.Apply("subtract", dy, n.spread(k, n.average(k, dOffset, x), x))
	dx = k.Apply("subtract", dx, k.Apply("multiply", z, n.spread(k, n.average(k, dScale, x), x)))
	dx = k.Apply("multiply", dx, n.spread(k, k.Apply("divide", k.widened(scale), n.deviation(k, variance)), x))
	return k.Convert(dx, x.DType()), k.Convert(dScale, x.DType()), k.Convert(dOffset, x.DType())
}
