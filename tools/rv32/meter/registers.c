// Viper reads and writes an ESP32's GPIO registers directly. QEMU has none, so their addresses are
// made to trap, and each access goes to Python.

#include <stdlib.h>

#include "py/runtime.h"

#define FIRST_ADDRESS 0x3F000000
#define END_ADDRESS 0x70000000
#define LOAD_FAULT 5
#define STORE_FAULT 7
#define READ_CSR(name) ({ uint32_t value; __asm volatile ("csrr %0, " #name : "=r" (value)); value; })
#define WRITE_CSR(name, value) __asm volatile ("csrw " #name ", %0" : : "r" (value))

MP_REGISTER_ROOT_POINTER(mp_obj_t register_calls[2]);

void meter_uncounted(void (*work)(uint32_t *), uint32_t *argument, uint32_t trap_cost);

// `saved` holds the processor's registers by their numbers.
static void emulate(uint32_t *saved) {
    uint32_t cause = READ_CSR(mcause), address = READ_CSR(mtval);
    const uint16_t *code = (const uint16_t *)READ_CSR(mepc);
    bool is_access = cause == LOAD_FAULT || cause == STORE_FAULT;
    if (!is_access || address < FIRST_ADDRESS || address >= END_ADDRESS) {
        mp_printf(&mp_plat_print, "RV32 trap %u at %p, for the address %p\n", cause, code, address);
        exit(1);
    }
    bool is_compressed = (code[0] & 3) != 3;
    if (is_compressed ? (code[0] >> 13 & 3) != 2 : (code[0] >> 12 & 7) != 2) {
        mp_printf(&mp_plat_print, "The register at %p takes only whole words\n", address);
        exit(1);
    }
    size_t number = is_compressed ? 8 + (code[0] >> 2 & 7) : (cause == LOAD_FAULT ? code[0] >> 7 : code[1] >> 4) & 31;
    mp_obj_t place = mp_obj_new_int_from_uint(address);
    saved[0] = 0;
    if (cause == LOAD_FAULT) {
        saved[number] = mp_obj_get_int_truncated(mp_call_function_1(MP_STATE_VM(register_calls)[0], place));
    } else {
        mp_call_function_2(MP_STATE_VM(register_calls)[1], place, mp_obj_new_int_from_uint(saved[number]));
    }
    WRITE_CSR(mepc, code + (is_compressed ? 1 : 2));
}

__attribute__((used)) static void handle_trap(uint32_t *saved) {
    meter_uncounted(emulate, saved, 64);
}

#define EACH_REGISTER(instruction) \
    ".irp n,1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
    instruction " x\\n, 4*\\n(sp)\n.endr\n"

__attribute__((naked, aligned(4))) static void on_trap(void) {
    __asm volatile (
        "addi sp, sp, -128\n" EACH_REGISTER("sw")
        "mv a0, sp\n call handle_trap\n"
        EACH_REGISTER("lw") "addi sp, sp, 128\n mret\n");
}

// trap_registers(read, write)
static mp_obj_t trap_registers(mp_obj_t read, mp_obj_t write) {
    MP_STATE_VM(register_calls)[0] = read;
    MP_STATE_VM(register_calls)[1] = write;
    WRITE_CSR(mtvec, on_trap);
    // The second entry of the memory protection spans these two addresses, is locked so that it
    // binds machine mode, and allows nothing.
    WRITE_CSR(pmpaddr0, FIRST_ADDRESS >> 2);
    WRITE_CSR(pmpaddr1, END_ADDRESS >> 2);
    WRITE_CSR(pmpcfg0, 0x8800);
    return mp_const_none;
}
MP_DEFINE_CONST_FUN_OBJ_2(trap_registers_obj, trap_registers);
