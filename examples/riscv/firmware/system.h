/* What firmware needs to know of system.v. */
#ifndef SYSTEM_H
#define SYSTEM_H

#include "perceptron.h"

extern const perceptron_bus bus;

void print(const char *text);

/* Prints a raw fixed-point value in real units, with every digit. */
void print_number(int64_t raw, int fraction_bits);

/* Returns how many clocks have passed since the reset. */
uint32_t clocks(void);

#endif
