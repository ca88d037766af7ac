// The whole kernel. It needs no library, allocates nothing and throws nothing.
#pragma once

#include "kernel/addresses.h"
#include "kernel/array.h"
#include "kernel/builder.h"
#include "kernel/decimal_text.h"
#include "kernel/decoder.h"
#include "kernel/numbers.h"
#include "kernel/prefix.h"
#include "kernel/range.h"
#include "kernel/strings.h"
#include "kernel/temporal.h"
#include "kernel/tuple.h"
