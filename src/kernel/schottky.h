// The whole kernel. It needs no library, allocates nothing and throws nothing.
#pragma once

#include "addresses.h"
#include "array.h"
#include "builder.h"
#include "decimal_text.h"
#include "decoder.h"
#include "numbers.h"
#include "prefix.h"
#include "range.h"
#include "strings.h"
#include "temporal.h"
#include "tuple.h"
