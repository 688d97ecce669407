// What AXI asks of the side that drives a channel: `valid` is low after a reset, and once it is
// high, it and its payload hold until `ready`.
module channel_rules #(parameter BITS = 1) (
    input wire clk, reset, valid, ready, input wire [BITS-1:0] payload, output wire kept
);
    reg was_reset, was_stalled;
    reg [BITS-1:0] offered;
    always @(posedge clk) {was_reset, was_stalled, offered} <= {reset, valid && !ready, payload};

    assign kept = was_reset ? !valid : !was_stalled || (valid && payload == offered);
endmodule

// An AXI4-Lite slave answers each request once, only after it has taken it, and without delay.
// The write rules hold as long as the master does not take back an address or a word.
module axi_lite_rules (
    input wire clk, reset, awvalid, awready, wvalid, wready, bvalid, bready,
    input wire arvalid, arready, rvalid, rready,
    input wire [1:0] bresp, rresp,
    input wire [31:0] rdata,
    output wire kept
);
    wire b_holds, r_holds;
    channel_rules #(2) b (clk, reset, bvalid, bready, bresp, b_holds);
    channel_rules #(34) r (clk, reset, rvalid, rready, {rresp, rdata}, r_holds);

    // How many of each were taken, and have yet to be answered.
    reg [1:0] addresses, words, reads;
    reg was_waiting, taken_back;
    always @(posedge clk) begin
        addresses <= reset ? 0 : addresses + (awvalid && awready) - (bvalid && bready);
        words <= reset ? 0 : words + (wvalid && wready) - (bvalid && bready);
        reads <= reset ? 0 : reads + (arvalid && arready) - (rvalid && rready);
        was_waiting <= !reset && awvalid && wvalid && !awready && !bvalid;
        taken_back <= !reset && (taken_back || (was_waiting && !(awvalid && wvalid)));
    end

    wire writes_answered = taken_back || (addresses == bvalid && words == bvalid);
    wire writes_in_time = awready == was_waiting && wready == was_waiting;
    wire reads_answered = reads == rvalid;
    wire reads_in_time = arready || rvalid;
    assign kept = b_holds && r_holds && bresp == 0 && rresp == 0
        && writes_answered && writes_in_time && reads_answered && reads_in_time;
endmodule
