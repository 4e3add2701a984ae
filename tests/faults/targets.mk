.PHONY: fault-programs test-faults test-faults-short

# The test builds of the server. Tests find them beside the ordinary one.
FAULT_PROGRAMS :=
FAULT_TESTS = $(TEST_ENVIRONMENT) $(PYTHON) -m pytest tests/faults -q

include $(wildcard tests/faults/chaos.mk)

fault-programs:
	@$(NEEDS) install build python test
	@$(NEEDS) minio $(CACHE)/minio
	@+$(REMAKE) --silent all $(FAULT_PROGRAMS) $(VENV)/ready

test-faults: fault-programs
	$(FAULT_TESTS) --session-timeout=3600 $(ARGS)

test-faults-short: fault-programs
	$(FAULT_TESTS) --session-timeout=900 --short $(ARGS)
