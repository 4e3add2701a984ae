# `make` builds build/growler and installs nothing.

BUILD ?= build
CFLAGS ?= -O2 -g
SANITIZE ?=

PACKAGES := libmicrohttpd jansson libpq sqlite3 libcurl libcrypto libdeflate libzstd snappy expat uuid

# What each folder of src/ may include besides base, with all that those use in turn.
USES_storage := net
USES_manifest := iceberg avro parquet storage net
USES_scan := manifest $(USES_manifest)
USES_catalog := store scan $(USES_scan)
USES_api := http catalog $(USES_catalog)

ALL_CPPFLAGS = -D_GNU_SOURCE -Iinclude $(shell pkg-config --cflags $(PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread -Wall -Wextra -Werror -Wshadow -Wvla -Wformat=2 \
	-Wstrict-prototypes -Wmissing-prototypes $(CFLAGS) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LIBRARIES = $(shell pkg-config --libs $(PACKAGES)) -lm

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(addsuffix /*.c,$(1))))

.PHONY: all clean
.SECONDEXPANSION:
.SECONDARY:

all: $(BUILD)/growler

$(BUILD)/growler: $(call objects,src/*)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/tests/%.o: ALL_CPPFLAGS += -Itests/support

# One test program for each folder of tests/unit, linked with that folder and what it uses.
$(BUILD)/unit-%: $$(call objects,tests/unit/$$* tests/support $$(addprefix src/,$$(sort base $$* $$(USES_$$*))))
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(shell pkg-config --libs check)

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
