// What Wishbone B4 asks of a classic slave, and that it never keeps a master waiting.
// Nothing is assumed of the master.
module wishbone_rules (input wire clk, reset, cyc, stb, ack, output wire kept);
    reg was_reset, was_asked, was_acked;
    always @(posedge clk) {was_reset, was_asked, was_acked} <= {reset, cyc && stb, ack};

    reg was_waiting;
    always @(posedge clk) was_waiting <= cyc && stb && !ack && !reset;

    wire only_when_asked = !ack || (cyc && stb && was_asked);
    wire quiet_after_reset = !(was_reset && ack);
    wire once = !(was_acked && ack);
    wire in_time = !(was_waiting && cyc && stb) || ack;
    assign kept = only_when_asked && quiet_after_reset && once && in_time;
endmodule
