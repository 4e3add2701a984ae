# A server whose swap wins whatever the row's version is, which the checker must catch out.
NO_SWAP_ORIGINAL := src/store/commits.c
NO_SWAP_COPY := $(BUILD)/no-swap/commits

FAULT_PROGRAMS += $(BUILD)/growler-no-swap

# The original's object file stands for the source and its headers.
$(NO_SWAP_COPY).o: $(NO_SWAP_ORIGINAL:%.c=$(BUILD)/obj/%.o) tests/faults/chaos.mk
	@grep -qF 'AND version = $$2' $(NO_SWAP_ORIGINAL) \
		|| { echo 'tests/faults/chaos.mk cannot find the swap in $(NO_SWAP_ORIGINAL)' >&2; exit 1; }
	@mkdir -p $(@D)
	sed 's/AND version = \$$2/AND version >= $$2/g' $(NO_SWAP_ORIGINAL) > $(NO_SWAP_COPY).c
	$(CC) $(ALL_CPPFLAGS) -I$(dir $(NO_SWAP_ORIGINAL)) $(ALL_CFLAGS) -c -o $@ $(NO_SWAP_COPY).c

$(BUILD)/growler-no-swap: $(NO_SWAP_COPY).o \
		$(filter-out $(NO_SWAP_ORIGINAL:%.c=$(BUILD)/obj/%.o),$(call objects,src/*))
	$(LINK)
