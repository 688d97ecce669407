// Clocks the system under Verilator until its processor halts, and prints what its serial line says.
#include <cstdio>

#include "Vsystem.h"

static void wait(Vsystem &system, int clocks)
{
    for (int edge = 0; edge < 2 * clocks; edge++) {
        system.clk = !system.clk;
        system.eval();
    }
}

int main()
{
    Vsystem system;

    for (wait(system, 1); !system.halted; wait(system, 1)) {
        if (!system.tx) {  // a start bit: read each of the next eight in its middle
            int byte = 0;
            wait(system, CLOCKS_PER_BIT / 2);
            for (int bit = 0; bit < 8; bit++) {
                wait(system, CLOCKS_PER_BIT);
                byte |= system.tx << bit;
            }
            wait(system, CLOCKS_PER_BIT);
            std::putchar(byte);
        }
    }
}
