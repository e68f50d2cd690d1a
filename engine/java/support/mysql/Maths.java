package procport.support;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.function.DoubleUnaryOperator;

/** MySQL's numeric functions. NULL in gives NULL out. */
public final class Maths {

    private static final int MAX_SCALE = 30;
    private static final int MAX_DIGITS = 81;

    private Maths() {}

    public static Long abs(Number value) {
        return value == null ? null : Numbers.bigint(Casts.toDecimal(value).abs());
    }

    public static BigDecimal abs(BigDecimal value) {
        return value == null ? null : value.abs();
    }

    public static Double abs(Double value) {
        return value == null ? null : Math.abs(value);
    }

    public static Integer sign(Number value) {
        return value == null ? null : (int) Math.signum(value.doubleValue());
    }

    /** Halves round away from zero. */
    public static BigDecimal round(BigDecimal value, Number places) {
        return round(value, places, MAX_SCALE);
    }

    /** The server never rounds to more places than the value's type shows. */
    public static BigDecimal round(BigDecimal value, Number places, int shownPlaces) {
        return rescale(value, places, shownPlaces, RoundingMode.HALF_UP);
    }

    public static Long round(Number value, Number places) {
        return bigint(value, places, RoundingMode.HALF_UP);
    }

    /** Halves of a DOUBLE round to the even neighbour. */
    public static Double round(Double value, Number places) {
        return rescale(value, places, Math::rint);
    }

    public static BigDecimal truncate(BigDecimal value, Number places) {
        return truncate(value, places, MAX_SCALE);
    }

    public static BigDecimal truncate(BigDecimal value, Number places, int shownPlaces) {
        return rescale(value, places, shownPlaces, RoundingMode.DOWN);
    }

    public static Long truncate(Number value, Number places) {
        return bigint(value, places, RoundingMode.DOWN);
    }

    public static Double truncate(Double value, Number places) {
        return rescale(value, places, scaled -> scaled < 0 ? Math.ceil(scaled) : Math.floor(scaled));
    }

    public static Long floor(BigDecimal value) {
        return bigint(value, 0, RoundingMode.FLOOR);
    }

    public static Double floor(Double value) {
        return value == null ? null : Math.floor(value);
    }

    /** FLOOR of a value that may be too large for a BIGINT. */
    public static BigDecimal floorDecimal(BigDecimal value) {
        return rescale(value, 0, 0, RoundingMode.FLOOR);
    }

    public static Long ceil(BigDecimal value) {
        return bigint(value, 0, RoundingMode.CEILING);
    }

    public static Double ceil(Double value) {
        return value == null ? null : Math.ceil(value);
    }

    /** CEIL of a value that may be too large for a BIGINT. */
    public static BigDecimal ceilDecimal(BigDecimal value) {
        return rescale(value, 0, 0, RoundingMode.CEILING);
    }

    public static Double pow(Number base, Number exponent) {
        return base == null || exponent == null
                ? null
                : Numbers.finite(Math.pow(base.doubleValue(), exponent.doubleValue()));
    }

    /** NULL for a negative number. */
    public static Double sqrt(Number value) {
        return value == null || value.doubleValue() < 0 ? null : Math.sqrt(value.doubleValue());
    }

    public static Double exp(Number value) {
        return value == null ? null : Numbers.finite(Math.exp(value.doubleValue()));
    }

    public static Double ln(Number value) {
        return value == null ? null : Math.log(positive(value));
    }

    public static Double log10(Number value) {
        return value == null ? null : Math.log10(positive(value));
    }

    public static Double log(Number base, Number value) {
        Double divisor = ln(base);
        if (divisor == null || value == null) {
            return null;
        }
        if (divisor == 0) {
            throw invalidLogarithm();
        }
        return ln(value) / divisor;
    }

    private static double positive(Number value) {
        if (value.doubleValue() <= 0) {
            throw invalidLogarithm();
        }
        return value.doubleValue();
    }

    private static RoutineException invalidLogarithm() {
        return new RoutineException("2201E", 3020, "Invalid argument for logarithm");
    }

    private static Long bigint(Number value, Number places, RoundingMode mode) {
        BigDecimal whole = rescale(Casts.toDecimal(value), places, 0, mode);
        return whole == null ? null : Numbers.bigint(whole);
    }

    private static BigDecimal rescale(BigDecimal value, Number places, int limit, RoundingMode mode) {
        if (value == null || places == null) {
            return null;
        }
        int scale = Math.max(-MAX_DIGITS, Math.min(Casts.count(places), limit));
        return value.setScale(scale, mode).setScale(Math.max(scale, 0));
    }

    private static Double rescale(Double value, Number places, DoubleUnaryOperator toWhole) {
        if (value == null || places == null) {
            return null;
        }
        long scale = Casts.count(places);
        double factor = Double.parseDouble("1e" + Math.abs(scale));
        if (scale < 0) {
            return Double.isInfinite(factor) ? 0 : toWhole.applyAsDouble(value / factor) * factor;
        }
        return Double.isFinite(value * factor) ? toWhole.applyAsDouble(value * factor) / factor : value;
    }
}
