/* Counts the clocks that a sample takes in the perceptron, and under the same rule in plain C.
 *
 * It is for inputs in Q8.0 and weights in Q16.0, at a rate of 1. */
#include "system.h"

#define SAMPLES 200

static perceptron_input x[SAMPLES][PERCEPTRON_INPUTS];
static int targets[SAMPLES];
static int16_t weights[PERCEPTRON_WEIGHTS];

static int16_t saturate(int32_t total)
{
    return (int16_t)(total > INT16_MAX ? INT16_MAX : total < INT16_MIN ? INT16_MIN : total);
}

static int learn_in_c(const perceptron_input *inputs, int target)
{
    int32_t score = weights[0];

    for (int j = 0; j < PERCEPTRON_INPUTS; j++) {
        score += weights[j + 1] * inputs[j];
    }
    if (target ? score > 0 : score < 0) {
        return 0;
    }
    weights[0] = saturate(weights[0] + (target ? 1 : -1));
    for (int j = 0; j < PERCEPTRON_INPUTS; j++) {
        weights[j + 1] = saturate(weights[j + 1] + (target ? inputs[j] : -inputs[j]));
    }
    return 1;
}

/* Makes random samples. The class is the sign of their sum, but every tenth is the wrong one. */
static void make_samples(void)
{
    uint32_t random = 1;

    for (int i = 0; i < SAMPLES; i++) {
        int32_t sum = 0;
        for (int j = 0; j < PERCEPTRON_INPUTS; j++) {
            random = random * 1664525 + 1013904223;
            x[i][j] = (perceptron_input)((int32_t)(random >> 24) - 128);
            sum += x[i][j];
        }
        targets[i] = (sum > 0) != (i % 10 == 9);
    }
}

static void report(const char *what, int64_t value)
{
    print(what);
    print(" ");
    print_number(value, 0);
    print("\n");
}

int main(void)
{
    uint32_t start, middle, end;
    int in_hardware = 0, in_c = 0, same;

    make_samples();
    start = clocks();
    for (int i = 0; i < SAMPLES; i++) {
        in_hardware += perceptron_learn(&bus, x[i], targets[i]);
    }
    middle = clocks();
    for (int i = 0; i < SAMPLES; i++) {
        in_c += learn_in_c(x[i], targets[i]);
    }
    end = clocks();

    same = in_hardware == in_c;
    for (int index = 0; index < PERCEPTRON_WEIGHTS; index++) {
        int64_t weight;
        same &= perceptron_read_weight(&bus, 0, index, &weight) == 0 && weight == weights[index];
    }
    report("samples", SAMPLES);
    report("corrections", in_c);
    report("same", same);
    report("peripheral", middle - start);
    report("software", end - middle);
    return 0;
}
