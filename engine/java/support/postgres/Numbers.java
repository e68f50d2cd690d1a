package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.LongBinaryOperator;

/**
 * Arithmetic on integer, bigint and numeric. NULL in gives NULL out, and an integer that overflows is an error. A
 * result is a BigDecimal as soon as one operand is.
 */
public final class Numbers {

    static final int SIGNIFICANT_DIGITS = 16;
    static final int MAX_SCALE = 1000;
    /** The server keeps a numeric in groups of four digits, and its choice of a scale depends on them. */
    private static final int GROUP_DIGITS = 4;

    private Numbers() {}

    public static Integer add(Integer a, Integer b) {
        return a == null || b == null ? null : integer((long) a + b);
    }

    public static Long add(Long a, Long b) {
        return a == null || b == null ? null : bigint(a, b, Math::addExact);
    }

    public static Long add(Long a, Integer b) {
        return add(a, widen(b));
    }

    public static Long add(Integer a, Long b) {
        return add(widen(a), b);
    }

    public static BigDecimal add(Number a, Number b) {
        return a == null || b == null ? null : decimal(a).add(decimal(b));
    }

    public static Integer subtract(Integer a, Integer b) {
        return a == null || b == null ? null : integer((long) a - b);
    }

    public static Long subtract(Long a, Long b) {
        return a == null || b == null ? null : bigint(a, b, Math::subtractExact);
    }

    public static Long subtract(Long a, Integer b) {
        return subtract(a, widen(b));
    }

    public static Long subtract(Integer a, Long b) {
        return subtract(widen(a), b);
    }

    public static BigDecimal subtract(Number a, Number b) {
        return a == null || b == null ? null : decimal(a).subtract(decimal(b));
    }

    public static Integer multiply(Integer a, Integer b) {
        return a == null || b == null ? null : integer((long) a * b);
    }

    public static Long multiply(Long a, Long b) {
        return a == null || b == null ? null : bigint(a, b, Math::multiplyExact);
    }

    public static Long multiply(Long a, Integer b) {
        return multiply(a, widen(b));
    }

    public static Long multiply(Integer a, Long b) {
        return multiply(widen(a), b);
    }

    public static BigDecimal multiply(Number a, Number b) {
        return a == null || b == null ? null : decimal(a).multiply(decimal(b));
    }

    /** Drops the fraction, as does every division of integers. */
    public static Integer divide(Integer a, Integer b) {
        return a == null || b == null ? null : integer(a / nonZero(b));
    }

    public static Long divide(Long a, Long b) {
        return a == null || b == null ? null : bigint(a, nonZero(b), Numbers::divideExact);
    }

    public static Long divide(Long a, Integer b) {
        return divide(a, widen(b));
    }

    public static Long divide(Integer a, Long b) {
        return divide(widen(a), b);
    }

    /** Rounds to the scale that the server chooses: at least sixteen significant digits. */
    public static BigDecimal divide(Number a, Number b) {
        if (a == null || b == null) {
            return null;
        }
        BigDecimal dividend = decimal(a);
        BigDecimal divisor = nonZero(decimal(b));
        int groups = weight(dividend) - weight(divisor) - (firstGroup(dividend) <= firstGroup(divisor) ? 1 : 0);
        int scale = Math.max(SIGNIFICANT_DIGITS - groups * GROUP_DIGITS, Math.max(dividend.scale(), divisor.scale()));
        return dividend.divide(divisor, Math.min(scale, MAX_SCALE), RoundingMode.HALF_UP);
    }

    public static Integer remainder(Integer a, Integer b) {
        return a == null || b == null ? null : integer(a % nonZero(b));
    }

    public static Long remainder(Long a, Long b) {
        return a == null || b == null ? null : a % nonZero(b);
    }

    public static BigDecimal remainder(Number a, Number b) {
        if (a == null || b == null) {
            return null;
        }
        BigDecimal dividend = decimal(a);
        BigDecimal divisor = nonZero(decimal(b));
        return dividend.subtract(dividend.divide(divisor, 0, RoundingMode.DOWN).multiply(divisor));
    }

    public static Integer negate(Integer value) {
        return subtract(0, value);
    }

    public static Long negate(Long value) {
        return subtract(0L, value);
    }

    public static BigDecimal negate(BigDecimal value) {
        return value == null ? null : value.negate();
    }

    public static Integer abs(Integer value) {
        return value == null || value >= 0 ? value : negate(value);
    }

    public static Long abs(Long value) {
        return value == null || value >= 0 ? value : negate(value);
    }

    public static BigDecimal abs(BigDecimal value) {
        return value == null ? null : value.abs();
    }

    /** An exact number as the server would hold it, which is never with a negative scale. */
    static BigDecimal decimal(Number value) {
        if (value instanceof Integer || value instanceof Long) {
            return BigDecimal.valueOf(value.longValue());
        }
        BigDecimal exact = value instanceof BigDecimal given ? given : new BigDecimal(value.toString());
        return exact.scale() < 0 ? exact.setScale(0) : exact;
    }

    /** The place of the first group of digits: 0 for 1 to 9999, 1 from 10000, -1 below 1. */
    static int weight(BigDecimal value) {
        return value.signum() == 0 ? 0 : Math.floorDiv(value.precision() - value.scale() - 1, GROUP_DIGITS);
    }

    static BigDecimal nonZero(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw Errors.divisionByZero();
        }
        return divisor;
    }

    private static long nonZero(long divisor) {
        if (divisor == 0) {
            throw Errors.divisionByZero();
        }
        return divisor;
    }

    private static int firstGroup(BigDecimal value) {
        return value.abs().movePointLeft(weight(value) * GROUP_DIGITS).intValue();
    }

    private static Long widen(Integer value) {
        return value == null ? null : Long.valueOf(value);
    }

    private static long divideExact(long a, long b) {
        return b == -1 ? Math.negateExact(a) : a / b;
    }

    private static int integer(long value) {
        if (value != (int) value) {
            throw Errors.outOfRange("integer");
        }
        return (int) value;
    }

    private static long bigint(long a, long b, LongBinaryOperator exact) {
        try {
            return exact.applyAsLong(a, b);
        } catch (ArithmeticException overflow) {
            throw Errors.outOfRange("bigint");
        }
    }
}
