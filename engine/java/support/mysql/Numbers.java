package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.LongBinaryOperator;

/**
 * MySQL's arithmetic operators. NULL in gives NULL out. Two integers give a BIGINT, and a DECIMAL on either side gives
 * a DECIMAL.
 */
public final class Numbers {

    /** The server stores decimals in groups of nine digits. */
    private static final int GROUP = 9;

    private static final int DIV_PRECISION_INCREMENT = 4;

    private Numbers() {}

    public static Long add(Number a, Number b) {
        return bigint(a, b, Math::addExact);
    }

    public static BigDecimal add(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : a.add(b);
    }

    public static BigDecimal add(BigDecimal a, Number b) {
        return add(a, Casts.toDecimal(b));
    }

    public static BigDecimal add(Number a, BigDecimal b) {
        return add(Casts.toDecimal(a), b);
    }

    public static Double add(Double a, Double b) {
        return a == null || b == null ? null : finite(a + b);
    }

    public static Long subtract(Number a, Number b) {
        return bigint(a, b, Math::subtractExact);
    }

    public static BigDecimal subtract(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : a.subtract(b);
    }

    public static BigDecimal subtract(BigDecimal a, Number b) {
        return subtract(a, Casts.toDecimal(b));
    }

    public static BigDecimal subtract(Number a, BigDecimal b) {
        return subtract(Casts.toDecimal(a), b);
    }

    public static Double subtract(Double a, Double b) {
        return a == null || b == null ? null : finite(a - b);
    }

    public static Long multiply(Number a, Number b) {
        return bigint(a, b, Math::multiplyExact);
    }

    public static BigDecimal multiply(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : a.multiply(b);
    }

    public static BigDecimal multiply(BigDecimal a, Number b) {
        return multiply(a, Casts.toDecimal(b));
    }

    public static BigDecimal multiply(Number a, BigDecimal b) {
        return multiply(Casts.toDecimal(a), b);
    }

    public static Double multiply(Double a, Double b) {
        return a == null || b == null ? null : finite(a * b);
    }

    public static Long mod(Number a, Number b) {
        return bigint(a, b, (x, y) -> x % nonZero(y));
    }

    public static BigDecimal mod(BigDecimal a, BigDecimal b) {
        return a == null || b == null ? null : a.remainder(nonZero(b)).setScale(Math.max(a.scale(), b.scale()));
    }

    public static BigDecimal mod(BigDecimal a, Number b) {
        return mod(a, Casts.toDecimal(b));
    }

    public static BigDecimal mod(Number a, BigDecimal b) {
        return mod(Casts.toDecimal(a), b);
    }

    public static Double mod(Double a, Double b) {
        return a == null || b == null ? null : Double.valueOf(a % nonZero(b));
    }

    /**
     * The quotient as the server keeps it: cut off, not rounded, at a multiple of nine places. So 2 / 3 is 0.666666666,
     * although it is shown as 0.6667.
     */
    public static BigDecimal divide(Number a, Number b) {
        if (a == null || b == null) {
            return null;
        }
        BigDecimal dividend = Casts.toDecimal(a);
        BigDecimal divisor = nonZero(Casts.toDecimal(b));
        int places = Math.max(
                wholeGroups(dividend.scale()) + wholeGroups(divisor.scale()),
                wholeGroups(dividend.scale() + divisor.scale() + DIV_PRECISION_INCREMENT));
        return bareZero(dividend.divide(divisor, places, RoundingMode.DOWN));
    }

    public static Double divide(Double a, Double b) {
        return a == null || b == null ? null : finite(a / nonZero(b));
    }

    /** DIV: the quotient without its fraction. */
    public static Long div(Number a, Number b) {
        if (a == null || b == null) {
            return null;
        }
        BigDecimal quotient = Casts.toDecimal(a).divide(nonZero(Casts.toDecimal(b)), 0, RoundingMode.DOWN);
        if ((a instanceof BigDecimal || b instanceof BigDecimal)
                && quotient.toBigInteger().bitLength() >= Long.SIZE) {
            throw Casts.truncated("DECIMAL", quotient.toPlainString());
        }
        return bigint(quotient);
    }

    public static Long negate(Number value) {
        return subtract(0, value);
    }

    public static BigDecimal negate(BigDecimal value) {
        return value == null ? null : value.negate();
    }

    public static Double negate(Double value) {
        return value == null ? null : -value;
    }

    /** A result with an UNSIGNED operand, which the server does not let fall below zero. */
    public static Long unsigned(Long value) {
        if (value != null && value < 0) {
            throw outOfRange("BIGINT UNSIGNED");
        }
        return value;
    }

    /** The server keeps a computed zero without places, which shows when it is assigned to a text. */
    public static BigDecimal bareZero(BigDecimal value) {
        return value != null && value.signum() == 0 ? BigDecimal.ZERO : value;
    }

    static Long bigint(BigDecimal whole) {
        try {
            return whole.longValueExact();
        } catch (ArithmeticException overflow) {
            throw outOfRange("BIGINT");
        }
    }

    static Double finite(double value) {
        if (!Double.isFinite(value)) {
            throw outOfRange("DOUBLE");
        }
        return value;
    }

    private static Long bigint(Number a, Number b, LongBinaryOperator operator) {
        if (a == null || b == null) {
            return null;
        }
        try {
            return operator.applyAsLong(integer(a), integer(b));
        } catch (ArithmeticException overflow) {
            throw outOfRange("BIGINT");
        }
    }

    private static long integer(Number value) {
        if (value instanceof Double || value instanceof Float || value instanceof BigDecimal) {
            throw new IllegalArgumentException("Convert both operands to Double or to BigDecimal first: " + value);
        }
        return value.longValue();
    }

    private static <T extends Number> T nonZero(T divisor) {
        if (divisor.doubleValue() == 0) {
            throw new RoutineException("22012", 1365, "Division by 0");
        }
        return divisor;
    }

    private static int wholeGroups(int places) {
        return (Math.max(places, 0) + GROUP - 1) / GROUP * GROUP;
    }

    private static RoutineException outOfRange(String type) {
        return new RoutineException("22003", 1690, type + " value is out of range");
    }
}
