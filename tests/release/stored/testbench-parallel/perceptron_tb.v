// Checks the perceptron against the bit-exact model's answers. README.md describes the vectors.
// A step is a line of perceptron_stimulus.txt.
`timescale 1ns/1ps

module perceptron_tb;
    localparam RESET = 0, LOAD = 1, READ = 2, BEAT = 3, LAST_BEAT = 4, LOST_BEAT = 5, PACE = 6;
    localparam STEPS = 217, RESULTS = 85, READS = 48, PATIENCE = 10004;

    reg  clk;
    reg  reset;
    reg  sample_valid;
    wire sample_ready;
    reg  [9:0] sample_data;
    reg  sample_target;
    reg  sample_learn;
    wire result_valid;
    reg  result_ready;
    wire signed [13:0] result_score;
    wire result_prediction;
    wire result_corrected;
    wire result_overflow;
    reg  weight_valid;
    wire weight_ready;
    reg  weight_write;
    reg  [1:0] weight_address;
    reg  signed [7:0] weight_data;
    wire weight_done;
    wire signed [7:0] weight_value;

    perceptron dut (
        .clk(clk),
        .reset(reset),
        .sample_valid(sample_valid),
        .sample_ready(sample_ready),
        .sample_data(sample_data),
        .sample_target(sample_target),
        .sample_learn(sample_learn),
        .result_valid(result_valid),
        .result_ready(result_ready),
        .result_score(result_score),
        .result_prediction(result_prediction),
        .result_corrected(result_corrected),
        .result_overflow(result_overflow),
        .weight_valid(weight_valid),
        .weight_ready(weight_ready),
        .weight_write(weight_write),
        .weight_address(weight_address),
        .weight_data(weight_data),
        .weight_done(weight_done),
        .weight_value(weight_value)
    );

    integer stimulus, results, weights, step = 0, kind, number;
    integer sent = 0, received = 0, asked = 0, answered = 0;
    integer stalls = 0, waited = 0, random = 1;
    reg [9:0] word;
    reg signed [13:0] expected_result_score;
    reg expected_result_prediction;
    reg expected_result_corrected;
    reg expected_result_overflow;
    reg signed [7:0] expected_weight_value;
    reg last_beat = 0, offered = 0, checking = 0, sample_taken, weight_taken;

    task fail(input [8*64:1] why);
        begin
            $display("FAIL at step %0d: %0s", step, why);
            $fatal(1);
        end
    endtask

    task check_result;
        begin
            if (received == sent) fail("a result came for no sample");
            if (!offered)
                if ($fscanf(results, "%h %h %h %h", expected_result_score, expected_result_prediction,
                        expected_result_corrected, expected_result_overflow) != 4)
                    fail("perceptron_results.txt is cut short");
            if (result_score !== expected_result_score) begin
                $display("FAIL at step %0d: in result %0d, result_score is %h and should be %h",
                    step, received + 1, result_score, expected_result_score);
                $fatal(1);
            end
            if (result_prediction !== expected_result_prediction) begin
                $display("FAIL at step %0d: in result %0d, result_prediction is %h and should be %h",
                    step, received + 1, result_prediction, expected_result_prediction);
                $fatal(1);
            end
            if (result_corrected !== expected_result_corrected) begin
                $display("FAIL at step %0d: in result %0d, result_corrected is %h and should be %h",
                    step, received + 1, result_corrected, expected_result_corrected);
                $fatal(1);
            end
            if (result_overflow !== expected_result_overflow) begin
                $display("FAIL at step %0d: in result %0d, result_overflow is %h and should be %h",
                    step, received + 1, result_overflow, expected_result_overflow);
                $fatal(1);
            end
            offered = !result_ready;
            if (result_ready) begin
                received = received + 1;
                waited = 0;
            end
        end
    endtask

    task check_read;
        begin
            if (answered == asked) fail("weight_done came for no read");
            if ($fscanf(weights, "%h", expected_weight_value) != 1)
                fail("perceptron_weights.txt is cut short");
            answered = answered + 1;
            if (weight_value !== expected_weight_value) begin
                $display("FAIL at step %0d: in read %0d, weight_value is %h and should be %h",
                    step, answered, weight_value, expected_weight_value);
                $fatal(1);
            end
        end
    endtask

    // One clock: look at the outputs just before the edge, and withdraw what the edge took.
    task tick;
        begin
            random = (random * 75 + 74) % 65537;
            result_ready = random % 256 >= stalls;
            #4 sample_taken = sample_valid && sample_ready;
            weight_taken = weight_valid && weight_ready;
            if (checking) begin
                if (^sample_ready === 1'bx) fail("sample_ready is X or Z");
                if (^result_valid === 1'bx) fail("result_valid is X or Z");
                if (^weight_ready === 1'bx) fail("weight_ready is X or Z");
                if (^weight_done === 1'bx) fail("weight_done is X or Z");
                if (result_valid) check_result;
                else if (offered) fail("a result was withdrawn before it was taken");
                if (weight_done) check_read;
            end
            if (sample_taken && last_beat) sent = sent + 1;
            if (weight_taken && !weight_write) asked = asked + 1;
            #1 clk = 1;
            #5 clk = 0;
            if (sample_taken) sample_valid = 0;
            if (weight_taken) weight_valid = 0;
            waited = waited + 1;
            if (waited > PATIENCE) fail("the circuit does not answer");
        end
    endtask

    task stall;
        while (random / 256 % 256 < stalls) tick;
    endtask

    initial begin
        #10;
        clk = 0;
        reset = 0;
        sample_valid = 0;
        sample_data = 0;
        sample_target = 0;
        sample_learn = 0;
        result_ready = 0;
        weight_valid = 0;
        weight_write = 0;
        weight_address = 0;
        weight_data = 0;
        stimulus = $fopen("perceptron_stimulus.txt", "r");
        results = $fopen("perceptron_results.txt", "r");
        weights = $fopen("perceptron_weights.txt", "r");
        if (!stimulus || !results || !weights) fail("run this in the folder that has the vectors");
        while (step < STEPS) begin
            if ($fscanf(stimulus, "%d %d %h", kind, number, word) != 3)
                fail("perceptron_stimulus.txt is cut short");
            // A beat does not wait for a weight request, which must go first all the same.
            while (sample_valid || (weight_valid && (kind < BEAT || kind > LAST_BEAT))) tick;
            step = step + 1;
            waited = 0;
            case (kind)
                RESET: begin
                    repeat (number) tick;
                    checking = 0;
                    reset = 1;
                    tick;
                    reset = 0;
                    checking = 1;
                end
                LOAD, READ: begin
                    stall;
                    weight_valid = 1;
                    weight_write = kind == LOAD;
                    weight_address = number;
                    weight_data = word;
                end
                BEAT, LAST_BEAT, LOST_BEAT: begin
                    stall;
                    sample_valid = 1;
                    sample_data = word;
                    {sample_target, sample_learn} = number;
                    last_beat = kind == LAST_BEAT;
                    if (kind == LOST_BEAT) checking = 0;
                end
                PACE: begin
                    while (received < sent || answered < asked) tick;
                    stalls = number;
                end
                default: fail("perceptron_stimulus.txt has an unknown order");
            endcase
        end
        repeat (100) tick;
        if (received != RESULTS || answered != READS) fail("some vectors were never checked");
        $display("PASS: %0d results and %0d weights are as the model has them", received, answered);
        $finish;
    end
endmodule
