// It learns the four dots from its own ROM, in three clocks a sample, and has no inputs to drive.
module trains_itself (input clk, rst);
    localparam FETCH = 0, SCORE = 1, UPDATE = 2;
    reg [1:0] state, row;
    reg [8:0] rom [0:3];
    reg [8:0] sample;
    reg signed [7:0] w0, w1, w2;
    reg signed [12:0] net;
    wire scoring = state == SCORE, updating = state == UPDATE;
    wire signed [3:0] x1 = sample[7:4], x2 = sample[3:0];
    wire wrong = sample[8] ? net <= 0 : net >= 0;
    wire signed [1:0] sign = sample[8] ? 2'sd1 : -2'sd1;

    initial {rom[0], rom[1], rom[2], rom[3]} = {9'h113, 9'h123, 9'h021, 9'h031};

    always @(posedge clk)
        if (rst) {state, row, w0, w1, w2} <= 0;
        else case (state)
            FETCH: {sample, state} <= {rom[row], 2'd1};
            SCORE: begin
                net <= w0 + w1 * x1 + w2 * x2;
                state <= UPDATE;
            end
            UPDATE: begin
                if (wrong) begin
                    w0 <= w0 + sign;
                    w1 <= w1 + sign * x1;
                    w2 <= w2 + sign * x2;
                end
                row <= row + 1;
                state <= FETCH;
            end
        endcase
endmodule

module tb;
    reg clk = 0, rst = 1;
    trains_itself dut (clk, rst);
    always #5 clk = !clk;
    initial begin
        $dumpfile("wave.vcd");
        $dumpvars;
        @(posedge clk) rst <= 0;
        repeat (60) @(posedge clk);
        $finish;
    end
endmodule
