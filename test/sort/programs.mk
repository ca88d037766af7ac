# The sort's algorithms, tested without a server.
$(eval $(call program,sort_test,test/sort/algorithm_test.cpp src/sort/radix.cpp,$(GTEST)))
