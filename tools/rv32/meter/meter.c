// The `meter` module counts the instructions that run inside the firmware's functions.
//
// Every call and every resumption of a generator passes through here. An instruction belongs to the
// innermost Python function, so MicroPython's built-ins count as their caller's, and the virtual
// board's fakes count as nobody's.

#include <string.h>

#include "py/bc.h"
#include "py/objfun.h"
#include "py/runtime.h"

#define ROWS 4093
#define ALLOCATION 400

typedef struct {
    mp_obj_fun_bc_t *function;
    bool is_firmware;
    uint32_t calls;
    int64_t own, with_callees, entered_at, longest_gap;
    bool is_in_gap;
} row_t;

// The rows are on the heap, so that no function is freed and its address used again.
MP_REGISTER_ROOT_POINTER(void *meter_rows);

static row_t nobody;
static row_t *running = &nobody, *marked, *gap_rows[ROWS];
static size_t gap_size;
static uint32_t started_at, overhead;
static int64_t counted, taken, gap_began_at;
static mp_call_fun_t call_bytecode, call_native, call_viper;
static uint8_t other_cache[MICROPY_OPT_MAP_LOOKUP_CACHE_SIZE];

static inline uint32_t instructions(void) {
    uint32_t count;
    __asm volatile ("csrr %0, minstret" : "=r" (count) : : "memory");
    return count;
}

static row_t *row_of(mp_obj_fun_bc_t *function) {
    row_t *rows = MP_STATE_VM(meter_rows);
    size_t at = (uintptr_t)function->bytecode % ROWS;
    while (rows[at].function && rows[at].function->bytecode != function->bytecode) {
        at = (at + 1) % ROWS;
    }
    if (!rows[at].function) {
        mp_obj_t globals = MP_OBJ_FROM_PTR(function->context->module.globals);
        const char *module = mp_obj_str_get_str(mp_obj_dict_get(globals, MP_OBJ_NEW_QSTR(MP_QSTR___name__)));
        rows[at].function = function;
        rows[at].is_firmware = !strncmp(module, "pitboard", 8) || !strncmp(module, "pitwire", 7);
    }
    return &rows[at];
}

// Reading the counter is slow in QEMU, so it is read only around the firmware.
static inline void stop(void) {
    if (running->is_firmware) {
        int32_t spent = instructions() - started_at - overhead;
        running->own += spent;
        counted += spent;
    }
}

static inline void start(void) {
    if (running->is_firmware) {
        started_at = instructions();
    }
}

// The fakes get a cache of attribute look-ups of their own, or they would evict the firmware's.
static void switch_to(row_t *row) {
    if (row->is_firmware != running->is_firmware) {
        uint8_t cache[sizeof(other_cache)];
        memcpy(cache, MP_STATE_VM(map_lookup_cache), sizeof(cache));
        memcpy(MP_STATE_VM(map_lookup_cache), other_cache, sizeof(cache));
        memcpy(other_cache, cache, sizeof(cache));
    }
    running = row;
}

// A gap lasts from one call of the marked function to the next.
static void end_gap(void) {
    while (gap_size) {
        row_t *row = gap_rows[--gap_size];
        row->longest_gap = MAX(row->longest_gap, counted - gap_began_at);
        row->is_in_gap = false;
    }
    gap_began_at = counted;
}

static void join_gap(row_t *row) {
    if (row->is_firmware && !row->is_in_gap) {
        row->is_in_gap = true;
        gap_rows[gap_size++] = row;
    }
}

static void enter(row_t *row) {
    if (row == marked) {
        end_gap();
    }
    join_gap(row);
    row->calls++;
    row->entered_at = counted;
    switch_to(row);
}

static void leave(row_t *row, row_t *caller) {
    join_gap(row);
    row->with_callees += counted - row->entered_at;
    switch_to(caller);
}

static mp_obj_t metered_call(mp_obj_t self, size_t n_args, size_t n_kw, const mp_obj_t *args) {
    stop();
    mp_obj_fun_bc_t *function = MP_OBJ_TO_PTR(self);
    const mp_obj_type_t *type = function->base.type;
    mp_call_fun_t call = type == &mp_type_fun_bc ? call_bytecode : type == &mp_type_fun_viper ? call_viper : call_native;
    row_t *caller = running, *row = row_of(function);
    if (!caller->is_firmware && !row->is_firmware) {
        return call(self, n_args, n_kw, args);
    }
    nlr_buf_t nlr;
    enter(row);
    if (nlr_push(&nlr)) {
        stop();
        leave(row, caller);
        start();
        nlr_jump(nlr.ret_val);
    }
    start();
    mp_obj_t result = call(self, n_args, n_kw, args);
    stop();
    nlr_pop();
    leave(row, caller);
    start();
    return result;
}

mp_vm_return_kind_t meter_resume(mp_code_state_t *state, volatile mp_obj_t thrown) {
    if (!MP_STATE_VM(meter_rows)) {
        return mp_execute_bytecode(state, thrown);
    }
    stop();
    row_t *caller = running, *row = row_of(state->fun_bc);
    enter(row);
    start();
    mp_vm_return_kind_t kind = mp_execute_bytecode(state, thrown);
    stop();
    leave(row, caller);
    start();
    return kind;
}

// Calls a function for `registers.c`, whose own work is not the firmware's.
// Nor is the saving and restoring of registers around it, which takes `trap_cost` instructions.
void meter_uncounted(void (*work)(uint32_t *), uint32_t *argument, uint32_t trap_cost) {
    started_at += trap_cost / 2;
    stop();
    row_t *caller = running;
    switch_to(&nobody);
    work(argument);
    switch_to(caller);
    start();
    started_at += trap_cost / 2;
}

// The models fill this heap with garbage, through which an allocation would have to search.
// So each counts as a fixed number of instructions, which is a guess at a short search.
void *__real_gc_alloc(size_t size, unsigned int flags);
void *__wrap_gc_alloc(size_t size, unsigned int flags) {
    stop();
    void *block = __real_gc_alloc(size, flags);
    start();
    started_at -= ALLOCATION;
    return block;
}

// QEMU's ROM is writable, so a type's slot can be replaced.
static mp_call_fun_t intercept(const mp_obj_type_t *type) {
    const void *volatile *slot = (const void *volatile *)&type->slots[type->slot_index_call - 1];
    mp_call_fun_t original = (mp_call_fun_t)*slot;
    *slot = metered_call;
    return original;
}

static mp_obj_t do_nothing(mp_obj_t self, size_t n_args, size_t n_kw, const mp_obj_t *args) {
    return self;
}

// The meter's own instructions at each change of function are found by metering an empty call.
static void calibrate(mp_obj_t any_function) {
    row_t *row = row_of(MP_OBJ_TO_PTR(any_function));
    mp_call_fun_t volatile call = metered_call;
    mp_call_fun_t original = call_bytecode;
    call_bytecode = do_nothing;
    row->is_firmware = true;
    switch_to(row);
    start();
    call(any_function, 0, 0, NULL);
    stop();
    switch_to(&nobody);
    row->is_firmware = false;
    call_bytecode = original;
    overhead = (uint32_t)counted / 3; // It was stopped three times.
    counted = 0;
}

// install(any_function) begins to count.
static mp_obj_t install(mp_obj_t any_function) {
    MP_STATE_VM(meter_rows) = m_new0(row_t, ROWS);
    call_bytecode = intercept(&mp_type_fun_bc);
    call_native = intercept(&mp_type_fun_native);
    call_viper = intercept(&mp_type_fun_viper);
    calibrate(any_function);
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_1(install_obj, install);

// mark(function)
static mp_obj_t mark(mp_obj_t function) {
    marked = row_of(MP_OBJ_TO_PTR(function));
    end_gap();
    return mp_const_none;
}
static MP_DEFINE_CONST_FUN_OBJ_1(mark_obj, mark);

// take() gives the instructions that were counted since it was last called.
static mp_obj_t take(void) {
    mp_int_t fresh = MAX(0, (mp_int_t)(counted - taken));
    taken += fresh;
    return mp_obj_new_int(fresh);
}
static MP_DEFINE_CONST_FUN_OBJ_0(take_obj, take);

// rows() gives (function, its globals, calls, own instructions, those with its callees', the longest
// gap in which it ran), all since it was last called.
static mp_obj_t rows(void) {
    mp_obj_t list = mp_obj_new_list(0, NULL);
    row_t *row = MP_STATE_VM(meter_rows);
    for (size_t left = ROWS; left; left--, row++) {
        if (row->is_firmware) {
            mp_obj_t items[] = {
                MP_OBJ_FROM_PTR(row->function),
                MP_OBJ_FROM_PTR(row->function->context->module.globals),
                mp_obj_new_int_from_uint(row->calls),
                mp_obj_new_int_from_ll(row->own),
                mp_obj_new_int_from_ll(row->with_callees),
                mp_obj_new_int_from_ll(row->longest_gap),
            };
            row->calls = row->own = row->with_callees = row->longest_gap = 0;
            mp_obj_list_append(list, mp_obj_new_tuple(MP_ARRAY_SIZE(items), items));
        }
    }
    return list;
}
static MP_DEFINE_CONST_FUN_OBJ_0(rows_obj, rows);

MP_DECLARE_CONST_FUN_OBJ_2(trap_registers_obj);

static const mp_rom_map_elem_t members[] = {
    { MP_ROM_QSTR(MP_QSTR_install), MP_ROM_PTR(&install_obj) },
    { MP_ROM_QSTR(MP_QSTR_mark), MP_ROM_PTR(&mark_obj) },
    { MP_ROM_QSTR(MP_QSTR_take), MP_ROM_PTR(&take_obj) },
    { MP_ROM_QSTR(MP_QSTR_rows), MP_ROM_PTR(&rows_obj) },
    { MP_ROM_QSTR(MP_QSTR_trap_registers), MP_ROM_PTR(&trap_registers_obj) },
};
static MP_DEFINE_CONST_DICT(globals, members);
const mp_obj_module_t meter_module = { { &mp_type_module }, (mp_obj_dict_t *)&globals };
MP_REGISTER_MODULE(MP_QSTR_meter, meter_module);
