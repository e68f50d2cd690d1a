package procport.support;

import static procport.support.Numbers.decimal;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** Rounding, roots and powers of numerics, each with the server's scale. NULL in gives NULL out. */
public final class Maths {

    private static final int MOST_PLACES = 16383;
    private static final int MOST_WHOLE_DIGITS = 131072;
    private static final int GUARD_DIGITS = 30;

    private Maths() {}

    /** Halves go away from zero. */
    public static BigDecimal round(BigDecimal value) {
        return round(value, 0);
    }

    public static BigDecimal round(Number value, Integer places) {
        return toPlaces(value, places, RoundingMode.HALF_UP);
    }

    public static BigDecimal trunc(BigDecimal value) {
        return trunc(value, 0);
    }

    public static BigDecimal trunc(Number value, Integer places) {
        return toPlaces(value, places, RoundingMode.DOWN);
    }

    public static BigDecimal floor(BigDecimal value) {
        return toPlaces(value, 0, RoundingMode.FLOOR);
    }

    public static BigDecimal ceil(BigDecimal value) {
        return toPlaces(value, 0, RoundingMode.CEILING);
    }

    public static BigDecimal sign(BigDecimal value) {
        return value == null ? null : BigDecimal.valueOf(value.signum());
    }

    public static Integer scale(BigDecimal value) {
        return value == null ? null : value.scale();
    }

    public static BigDecimal trimScale(BigDecimal value) {
        return value == null ? null : decimal(value.stripTrailingZeros());
    }

    /** The whole part of a quotient. */
    public static BigDecimal div(Number a, Number b) {
        return a == null || b == null ? null : decimal(a).divide(Numbers.nonZero(decimal(b)), 0, RoundingMode.DOWN);
    }

    public static BigDecimal sqrt(BigDecimal value) {
        if (value == null) {
            return null;
        }
        if (value.signum() < 0) {
            throw negativeRoot();
        }
        int scale = shownScale(Numbers.weight(value) * 2 + 1, value);
        BigDecimal root = new BigDecimal(
                value.movePointRight(2 * (scale + 1)).toBigInteger().sqrt(), scale + 1);
        return root.setScale(scale, RoundingMode.HALF_UP);
    }

    /** The exponent is an Integer or a Long. */
    public static BigDecimal power(BigDecimal base, Number exponent) {
        if (base == null || exponent == null) {
            return null;
        }
        long times = exponent.longValue();
        if (base.signum() == 0 && times < 0) {
            throw new RoutineException("2201F", "zero raised to a negative power is undefined");
        }
        if (Math.abs(exponent.doubleValue()) > 999_999_999) {
            throw Errors.unsupported("The exponent " + times);
        }
        double digits = base.signum() == 0 ? 0 : times * Math.log10(base.abs().doubleValue());
        if (digits >= MOST_WHOLE_DIGITS) {
            throw new RoutineException("22003", "value overflows numeric format");
        }
        if (digits + 1 < -Numbers.MAX_SCALE) {
            return BigDecimal.ZERO.setScale(Numbers.MAX_SCALE);
        }
        int scale = shownScale((int) digits, base);
        MathContext precision = new MathContext(Math.max((int) digits + scale, 0) + GUARD_DIGITS);
        return base.pow((int) times, precision).setScale(scale, RoundingMode.HALF_UP);
    }

    static RoutineException negativeRoot() {
        return new RoutineException("2201F", "cannot take square root of a negative number");
    }

    private static int shownScale(int wholeDigits, BigDecimal operand) {
        return Math.min(Math.max(Numbers.SIGNIFICANT_DIGITS - wholeDigits, operand.scale()), Numbers.MAX_SCALE);
    }

    private static BigDecimal toPlaces(Number value, Integer places, RoundingMode mode) {
        if (value == null || places == null) {
            return null;
        }
        return decimal(decimal(value).setScale(Math.max(-MOST_WHOLE_DIGITS, Math.min(places, MOST_PLACES)), mode));
    }
}
