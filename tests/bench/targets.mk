.PHONY: bench

bench:
	@$(NEEDS) install build python test console
	@$(NEEDS) minio $(CACHE)/minio
	@+$(REMAKE) --silent all $(VENV)/ready
	$(TEST_ENVIRONMENT) $(PYTHON) -m pytest tests/bench --capture=no --timeout=0 $(ARGS)
