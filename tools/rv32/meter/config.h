// The qemu port's settings, changed to the ESP32 port's where they bear on the count.
#include "mpconfigport.h"

#undef MICROPY_MEM_STATS
#undef MICROPY_MALLOC_USES_ALLOCATED_SIZE
#define MICROPY_OPT_COMPUTED_GOTO (1)
#define MICROPY_PY_ALL_INPLACE_SPECIAL_METHODS (1)

// Nothing here needs these, and the build is shorter without them.
#undef MICROPY_EMIT_INLINE_RV32
#undef MICROPY_PY_MACHINE
#undef MICROPY_PY_MACHINE_PIN_BASE
#undef MICROPY_VFS_ROM
#define MICROPY_PY_CMATH (0)
#define MICROPY_PY_BUILTINS_COMPLEX (0)
#define MICROPY_PY_BUILTINS_HELP (0)
#define MICROPY_PY_BINASCII_CRC32 (0)
#define MICROPY_PY_MATH_SPECIAL_FUNCTIONS (0)
