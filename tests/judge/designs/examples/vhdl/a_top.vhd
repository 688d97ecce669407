-- Inputs are Q4.0, weights Q6.0, and the rate is 1.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;
use work.kinds.all;

entity Learner is
    generic (LIMIT: positive := 15);
    port (
        Clk, nReset, Go: in std_logic;
        X: in samples(1 to 2);
        Positive_Class: in boolean;
        Fires: out bit
    );
end Learner;

architecture Structure of Learner is
    signal net: integer := 0;
    signal wrong: boolean;
    signal w: integer_vector(0 to 2) := (others => 0);
    signal whole: samples(0 to 2) := (others => (others => '0'));
begin
    whole <= to_signed(1, 4) & X;
    net <= w(0) + w(1) * to_integer(X(1)) + w(2) * to_integer(X(2));
    wrong <= Go = '1' and ((Positive_Class and net <= 0) or (not Positive_Class and net >= 0));
    Fires <= '1' when net > 0 else '0';

    lanes: for j in 0 to 2 generate
        lane: entity work.cell generic map (LIMIT)
            port map (Clk, nReset, wrong, Positive_Class, whole(j), w(j));
    end generate;
end Structure;  -- of Learner
