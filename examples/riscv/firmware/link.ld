/* Code, data and a stack of 2 kB, one after the other from address 0. All go into the RAM's image. */
ENTRY(_start)
SECTIONS
{
    .image 0 : {
        *(.text.start)
        *(.text* .rodata* .srodata* .data* .sdata* .sbss* .bss* COMMON)
        . = ALIGN(16) + 2048;
        stack_top = .;
        LONG(0)
    }
    /DISCARD/ : { *(.eh_frame*) }
}
