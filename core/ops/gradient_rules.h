// The operators' rules for Gradient. Each family's records choose from these.
#pragma once

#include "core/builder/op.h"

namespace relax::ops {

using GradientRule = void (*)(Backward&);

// For a record that a family's own function makes.
inline Op with_gradient(GradientRule rule, Op record) {
  record.gradient = rule;
  return record;
}

namespace gradients {

// For a result that does not vary with the operands, or not smoothly.
void none(Backward& b);

void abs(Backward& b);
void cos(Backward& b);
void exp(Backward& b);
void log(Backward& b);
void negative(Backward& b);
void sigmoid(Backward& b);
void sin(Backward& b);
void sqrt(Backward& b);
void tanh(Backward& b);
void relu(Backward& b);
void silu(Backward& b);

void add(Backward& b);
void subtract(Backward& b);
void multiply(Backward& b);
void divide(Backward& b);
void maximum(Backward& b);
void minimum(Backward& b);
void power(Backward& b);

void astype(Backward& b);
void where(Backward& b);
void full(Backward& b);
void triu(Backward& b);

void broadcast_to(Backward& b);
void reshape(Backward& b);
void expand_dims(Backward& b);
void permute_dims(Backward& b);
void concat(Backward& b);
void split(Backward& b);
void take(Backward& b);

void sum(Backward& b);
void mean(Backward& b);
void variance(Backward& b);
void cumsum(Backward& b);
void matmul(Backward& b);

void softmax(Backward& b);
void log_softmax(Backward& b);
void cross_entropy(Backward& b);
void nll_loss(Backward& b);
void conv2d(Backward& b);
void max_pool2d(Backward& b);
void avg_pool2d(Backward& b);

}  // namespace gradients
}  // namespace relax::ops
