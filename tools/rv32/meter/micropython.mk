SRC_USERMOD_C += $(USERMOD_DIR)/meter.c $(USERMOD_DIR)/host.c $(USERMOD_DIR)/registers.c
LDFLAGS_USERMOD += -Wl,--wrap=pyexec_friendly_repl -Wl,--wrap=uart_tx_strn -Wl,--wrap=gc_alloc -Wl,--wrap=gc_init
$(BUILD)/py/objgenerator.o: CFLAGS += -Dmp_execute_bytecode=meter_resume
