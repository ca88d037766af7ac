#!/usr/bin/env bash
# The kernel's GoogleTest suite.
source test/lib.sh

gtest kernel_test
