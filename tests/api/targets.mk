.PHONY: test-pgbouncer

test-pgbouncer: test-programs
	@$(NEEDS) minio $(CACHE)/minio
	$(API_TESTS) -n $(JOBS) --pgbouncer $(ARGS)
