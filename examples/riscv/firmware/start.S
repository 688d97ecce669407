/* The processor starts here. The RAM's image already holds every variable's first value. */
    .section .text.start
    .global _start
_start:
    la sp, stack_top
    call main
    ebreak /* halts a PicoRV32 */
