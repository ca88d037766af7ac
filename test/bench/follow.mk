$(eval $(call program,follow_lag,test/bench/follow_lag.cpp,-lpq -llmdb -lhiredis))
