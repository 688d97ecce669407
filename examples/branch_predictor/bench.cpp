// Gives the predictor's Verilog a branch on every clock, and notes what comes out of its ports.
#include <cstdint>

#include "Vbranch_predictor.h"

constexpr int MOST_LATENCY = 100;

static void tick(Vbranch_predictor& circuit) {
    circuit.clk = 0;
    circuit.eval();
    circuit.clk = 1;
    circuit.eval();
}

// Returns the clocks until the last answer, or -1 if an answer never came.
extern "C" __attribute__((visibility("default"))) int64_t run(
    int64_t count, const uint8_t* addresses, const bool* taken, bool* predicted, bool* corrected) {
    Vbranch_predictor circuit;
    circuit.reset = 1;
    tick(circuit);
    circuit.reset = 0;

    int64_t answers = 0, clock = 0;
    for (; answers < count && clock < count + MOST_LATENCY; clock++) {
        circuit.branch = clock < count;
        if (circuit.branch) {
            circuit.address = addresses[clock];
            circuit.taken = taken[clock];
        }
        tick(circuit);
        if (circuit.answered) {
            predicted[answers] = circuit.predicted;
            corrected[answers++] = circuit.corrected;
        }
    }
    return answers == count ? clock : -1;
}
