/* Teaches the perceptron the rows of samples.h, and prints what it has learned. */
#include "perceptron_readings.h"
#include "samples.h"
#include "system.h"

static perceptron_input x[SAMPLES][PERCEPTRON_INPUTS];

static int fail(const char *why)
{
    print("failed: ");
    print(why);
    print("\n");
    return 1;
}

/* Makes one pass over the samples. Returns the corrections made, or the driver's error. */
static int learn_pass(void)
{
    int corrections = 0;

    for (int i = 0; i < SAMPLES; i++) {
        int made = perceptron_learn(&bus, x[i], targets[i]);
        if (made < 0) {
            return made;
        }
        corrections += made;
    }
    return corrections;
}

static int print_weights(int unit)
{
    print("weights (");
    for (int index = 0; index < PERCEPTRON_WEIGHTS; index++) {
        int64_t weight;
        if (perceptron_read_weight(&bus, unit, index, &weight) < 0) {
            return fail("a weight could not be read");
        }
        print(index ? ", " : "");
        print_number(weight, PERCEPTRON_WEIGHT_FRACTION_BITS);
    }
    print(")\n");
    return 0;
}

int main(void)
{
    int passes = 0, corrections = 0, made;

    if (perceptron_identify(&bus) < 0) {
        return fail("this firmware was built for another design");
    }
    for (int i = 0; i < SAMPLES; i++) {
        if (perceptron_encode(readings[i], x[i]) < 0) {
            return fail("a reading is out of range, or not of its column's kind");
        }
    }
    do {
        made = learn_pass();
        if (made < 0) {
            return fail("the perceptron does not answer");
        }
        corrections += made;
        passes++;
    } while (made && passes < MAX_PASSES);

    print_number(corrections, 0);
    print(" corrections in ");
    print_number(passes, 0);
    print(" passes\n");
    for (int unit = 0; unit < PERCEPTRON_UNITS; unit++) {
        if (print_weights(unit)) {
            return 1;
        }
    }
    return 0;
}
