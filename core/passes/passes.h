// Every pass, as a plain function. Each one's file opens with its lesson.
#pragma once

#include "core/passes/algebra/algebra.h"
#include "core/passes/cleaning/cleaning.h"
#include "core/passes/form/form.h"
#include "core/passes/fusion/fusion.h"
#include "core/passes/layout/layout.h"
#include "core/passes/lowering/lowering.h"
#include "core/passes/memory/memory.h"
#include "core/passes/offloading/offloading.h"
#include "core/passes/parameters/parameters.h"
#include "core/passes/pipeline/pipeline.h"
#include "core/passes/relay/relay.h"
#include "core/passes/training/training.h"
#include "core/passes/vm/vm.h"
