# The sort's engine, tested without a server.
$(eval $(call program,sort_test,test/sort/engine_test.cpp $(wildcard src/sort/engine/*.cpp),$(GTEST)))
