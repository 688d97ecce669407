"""From MyHDL to Verilog and VHDL, with every workaround that this takes."""
