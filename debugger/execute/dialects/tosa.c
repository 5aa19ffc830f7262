#include "debugger/execute/dialect.h"

const Dialect dialect_tosa = {
    "tosa",
    (const DialectRow[]){
        {"*", .traits = OP_HIDES_OPERANDS | OP_HIDES_TENSORS | OP_LOOPS, .stage = STAGE_TOSA,
         .passes = "tosa-to-scf,func.func(tosa-to-linalg-named,tosa-to-linalg),"
                   "tosa-to-arith{include-apply-rescale},tosa-to-tensor",
         .brings = "tensor. math. math.ipowi"},
        {"const", .traits = OP_IS_TRUSTED},
        {"add sub", .traits = OP_CANCELS},
        {"maximum minimum reduce_max reduce_min max_pool2d clamp", .traits = OP_ANY_ZERO},
        {"avg_pool2d conv2d conv3d depthwise_conv2d fft2d matmul reduce_product reduce_sum resize "
         "rfft2d transpose_conv2d",
         .traits = OP_REORDERS | OP_ANY_ZERO},
        {"cos erf exp log pow reciprocal rsqrt sigmoid sin tanh",
         .traits = OP_APPROXIMATES | OP_ANY_ZERO},
        {0}}};
