#include "system.h"

#define PERCEPTRON ((void *)0x10000000)
#define SERIAL (*(volatile uint32_t *)0x20000000)

static uint32_t read_word(void *base, uint32_t byte_offset)
{
    return *(volatile uint32_t *)((char *)base + byte_offset);
}

static void write_word(void *base, uint32_t byte_offset, uint32_t value)
{
    *(volatile uint32_t *)((char *)base + byte_offset) = value;
}

const perceptron_bus bus = {read_word, write_word, PERCEPTRON};

void print(const char *text)
{
    while (*text) {
        SERIAL = (unsigned char)*text++;
    }
}

static void print_whole(uint64_t number)
{
    if (number >= 10) {
        print_whole(number / 10);
    }
    SERIAL = '0' + (uint32_t)(number % 10);
}

void print_number(int64_t raw, int fraction_bits)
{
    uint64_t size = raw < 0 ? -(uint64_t)raw : (uint64_t)raw;
    uint64_t fraction = fraction_bits ? size << (64 - fraction_bits) : 0; /* in units of 2^-64 */

    print(raw < 0 ? "-" : "");
    print_whole(size >> fraction_bits);
    print(fraction ? "." : "");
    while (fraction) { /* the next digit is what ten times the fraction carries out of 64 bits */
        uint64_t low = (fraction & 0xFFFFFFFF) * 10, high = (fraction >> 32) * 10 + (low >> 32);
        print_whole(high >> 32);
        fraction *= 10;
    }
}

uint32_t clocks(void)
{
    uint32_t count;

    __asm__ volatile("rdcycle %0" : "=r"(count));
    return count;
}
