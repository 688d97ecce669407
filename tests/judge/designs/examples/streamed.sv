// Takes an input a clock when it is ready, with labels of -1 and +1. Inputs Q4.0, weights Q6.0.
module streamed (
    input  logic clk_i,
    input  logic rst_i,
    input  logic ena,
    input  logic [7:0] io,  // last, learn, label (2 bits), input (4 bits)
    input  logic valid,
    output logic ready,
    output logic answered,
    output logic signed [1:0] answer,
    input  logic set,
    input  logic [17:0] preset,
    output logic [17:0] packed_weights
);
    logic signed [5:0] bias, w1, w2;
    logic signed [3:0] x1, x2;
    logic [1:0] busy, rest;
    int sum, y;

    function automatic logic signed [5:0] fit(input int value);
        return value > 31 ? 6'sd31 : value < -32 ? 6'b100000 : value[5:0];
    endfunction

    assign ready = valid && busy == 0 && rest == 2;
    assign packed_weights = {bias, w1, w2};
    assign sum = bias + w1 * x1 + w2 * x2;
    assign y = $signed(io[5:4]);

    always_ff @(posedge clk_i) begin
        answered <= busy == 1;
        rest <= rst_i || rest == 2 ? 0 : rest + 1;
        if (rst_i) busy <= 0;
        else if (set) {bias, w1, w2} <= preset;
        else if (ready && ena) begin
            {x1, x2} <= {x2, io[3:0]};
            if (io[7]) busy <= 2;
        end else if (busy != 0) begin
            busy <= busy - 1;
            if (busy == 2) answer <= sum > 0 ? 2'sd1 : -2'sd1;
            else if (io[6] && y * sum <= 0) begin
                bias <= fit(bias + y);
                w1 <= fit(w1 + y * x1);
                w2 <= fit(w2 + y * x2);
            end
        end
    end
endmodule
