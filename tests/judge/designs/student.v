// A solution as a student might write it, for two Q4.0 inputs and Q8.0 weights at rate 1.
module perceptron (
    input clk,
    input reset,
    input sample_valid,
    output sample_ready,
    input [7:0] sample_data,
    input sample_target,
    input sample_learn,
    output reg result_valid,
    input result_ready,
    output reg signed [12:0] result_score,
    output reg result_prediction,
    output reg result_corrected,
    output reg result_overflow,
    input weight_valid,
    output weight_ready,
    input weight_write,
    input [1:0] weight_address,
    input signed [7:0] weight_data,
    output reg weight_done,
    output reg signed [7:0] weight_value
);
    reg signed [7:0] bias, wa, wb;
    wire signed [3:0] a = sample_data[3:0], b = sample_data[7:4];

    wire signed [12:0] score = bias + wa * a + wb * b;
    wire mistake = sample_target ? score <= 0 : score >= 0;
    wire correct = sample_learn && mistake;

    wire signed [8:0] sum0 = sample_target ? bias + 1 : bias - 1;
    wire signed [8:0] sum1 = sample_target ? wa + a : wa - a;
    wire signed [8:0] sum2 = sample_target ? wb + b : wb - b;

    function outside(input [8:0] sum);
        outside = sum[8] != sum[7];
    endfunction

    function [7:0] limited(input [8:0] sum);
        limited = outside(sum) ? {sum[8], {7{~sum[8]}}} : sum[7:0];
    endfunction

    assign weight_ready = 1;
    assign sample_ready = !weight_valid && (!result_valid || result_ready);

    always @(posedge clk) begin
        weight_done <= weight_valid && !weight_write;
        weight_value <= weight_address == 0 ? bias : weight_address == 1 ? wa : wb;
        if (weight_valid && weight_write)
            case (weight_address)
                0: bias <= weight_data;
                1: wa <= weight_data;
                2: wb <= weight_data;
            endcase
        if (result_ready) result_valid <= 0;
        if (sample_valid && sample_ready) begin
            result_valid <= 1;
            result_score <= score;
            result_prediction <= score > 0;
            result_corrected <= correct;
            result_overflow <= correct && (outside(sum0) || outside(sum1) || outside(sum2));
            if (correct) begin
                bias <= limited(sum0);
                wa <= limited(sum1);
                wb <= limited(sum2);
            end
        end
        if (reset) begin
            {bias, wa, wb} <= 0;
            {result_valid, weight_done} <= 0;
        end
    end
endmodule
