// The `host` module passes messages over QEMU's standard input and output, each after its length.
// The first message is the program to run. Semihosting blocks, where a UART would have to be polled.

#include <stdlib.h>

#include "py/compile.h"
#include "py/runtime.h"
#include "py/stackctrl.h"

enum { OPEN = 1, WRITE = 5, READ = 6 };
static uint32_t input, output, errors;

static uint32_t semihost(uint32_t operation, uint32_t first, uint32_t second, uint32_t third) {
    uint32_t arguments[] = { first, second, third };
    register uint32_t a0 __asm("a0") = operation;
    register uint32_t *a1 __asm("a1") = arguments;
    __asm volatile (
        ".balign 16\n.option push\n.option norvc\n"
        "slli zero, zero, 31\n ebreak\n srai zero, zero, 7\n.option pop"
        : "+r" (a0) : "r" (a1) : "memory");
    return a0;
}

// Each call answers with the bytes that are left. No progress means that the host has gone.
static void transfer(uint32_t operation, uint32_t file, const void *data, size_t length) {
    uintptr_t end = (uintptr_t)data + length;
    while (length) {
        size_t left = semihost(operation, file, end - length, length);
        if (left >= length) {
            exit(0);
        }
        length = left;
    }
}

static mp_obj_t receive(void) {
    uint32_t length = 0;
    transfer(READ, input, &length, sizeof(length));
    vstr_t message;
    vstr_init_len(&message, length);
    transfer(READ, input, message.buf, length);
    return mp_obj_new_bytes_from_vstr(&message);
}
static MP_DEFINE_CONST_FUN_OBJ_0(receive_obj, receive);

static mp_obj_t send(mp_obj_t message) {
    mp_buffer_info_t data;
    mp_get_buffer_raise(message, &data, MP_BUFFER_READ);
    transfer(WRITE, output, &data.len, sizeof(data.len));
    transfer(WRITE, output, data.buf, data.len);
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_1(send_obj, send);

void __wrap_uart_tx_strn(const char *text, size_t length) {
    transfer(WRITE, errors, text, length);
}

// The chips' models need more heap than the port's linker script has room for. This part of
// QEMU's 16 MB lies beyond all that the script places.
void __real_gc_init(void *start, void *end);
void __wrap_gc_init(void *start, void *end) {
    __real_gc_init((void *)0x80800000, (void *)0x80E00000);
}

int __wrap_pyexec_friendly_repl(void) {
    input = semihost(OPEN, (uintptr_t)":tt", 0, 3);
    output = semihost(OPEN, (uintptr_t)":tt", 4, 3);
    errors = semihost(OPEN, (uintptr_t)":tt", 8, 3);
    mp_stack_set_limit(60000);
    nlr_buf_t nlr;
    if (nlr_push(&nlr)) {
        mp_obj_print_exception(&mp_plat_print, MP_OBJ_FROM_PTR(nlr.ret_val));
        exit(1);
    }
    mp_call_function_1(mp_load_global(MP_QSTR_exec), receive());
    exit(0);
}

static const mp_rom_map_elem_t members[] = {
    { MP_ROM_QSTR(MP_QSTR_receive), MP_ROM_PTR(&receive_obj) },
    { MP_ROM_QSTR(MP_QSTR_send), MP_ROM_PTR(&send_obj) },
};
static MP_DEFINE_CONST_DICT(globals, members);
const mp_obj_module_t host_module = { { &mp_type_module }, (mp_obj_dict_t *)&globals };
MP_REGISTER_MODULE(MP_QSTR_host, host_module);
