// After a reset it takes four set-up words: a key that unlocks it, and then its three weights.
// It wants a sample's inputs one clock before `train`.
module set_up (
    input clk, rst_n, word_valid, train, label,
    input signed [7:0] word,
    input signed [3:0] a, b,
    output reg fires
);
    reg [2:0] words;
    reg signed [7:0] bias, wa, wb;
    reg signed [12:0] sum;
    wire wrong = label ? sum <= 0 : sum >= 0;
    wire signed [1:0] sign = label ? 2'sd1 : -2'sd1;

    always @(posedge clk) begin
        sum <= bias + wa * a + wb * b;
        if (!rst_n) begin
            words <= 0;
            {bias, wa, wb} <= 0;
        end else if (word_valid) begin
            if (words != 0 || word == 8'h5a) words <= words + 1;
            if (words != 0) {bias, wa, wb} <= {wa, wb, word};
        end else if (train && words == 4) begin
            fires <= sum > 0;
            if (wrong) begin
                bias <= bias + sign;
                wa <= wa + sign * a;
                wb <= wb + sign * b;
            end
        end
    end
endmodule

module tb;
    reg clk = 0, rst_n = 0, word_valid = 0, train = 0, label;
    reg signed [7:0] word;
    reg signed [3:0] a, b;
    set_up dut (clk, rst_n, word_valid, train, label, word, a, b, );
    always #5 clk = !clk;

    task send(input signed [7:0] value);
        begin
            {word, word_valid} <= {value, 1'b1};
            @(posedge clk) word_valid <= 0;
        end
    endtask

    task show(input signed [3:0] x1, x2, input y);
        begin
            {a, b, label} <= {x1, x2, y};
            @(posedge clk) train <= 1;
            @(posedge clk) train <= 0;
        end
    endtask

    initial begin
        $dumpfile("wave.vcd");
        $dumpvars;
        repeat (2) @(posedge clk);
        rst_n <= 1;
        send(8'h5a); send(-3); send(2); send(1);
        repeat (6) begin
            show(1, 3, 1); show(2, 3, 1); show(2, 1, 0); show(3, 1, 0);
        end
        repeat (2) @(posedge clk);
        $finish;
    end
endmodule
