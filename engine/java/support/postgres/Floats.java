package procport.support;

import java.math.BigDecimal;
import java.math.MathContext;

/** Arithmetic on real and double precision. Unlike in Java, overflow, underflow and division by zero are errors. */
public final class Floats {

    /** Beyond this, any base but 0, 1 and -1 is out of range. */
    private static final int LARGEST_EXPONENT = 1100;

    private Floats() {}

    public static Double add(Double a, Double b) {
        return a == null || b == null ? null : checked(a + b, a.isInfinite() || b.isInfinite(), true);
    }

    public static Double subtract(Double a, Double b) {
        return a == null || b == null ? null : checked(a - b, a.isInfinite() || b.isInfinite(), true);
    }

    public static Double multiply(Double a, Double b) {
        return a == null || b == null ? null : checked(a * b, a.isInfinite() || b.isInfinite(), a == 0 || b == 0);
    }

    public static Double divide(Double a, Double b) {
        if (a == null || b == null) {
            return null;
        }
        if (b == 0 && !a.isNaN()) {
            throw Errors.divisionByZero();
        }
        return checked(a / b, a.isInfinite(), a == 0 || b.isInfinite());
    }

    public static Float add(Float a, Float b) {
        return narrow(add(widen(a), widen(b)));
    }

    public static Float subtract(Float a, Float b) {
        return narrow(subtract(widen(a), widen(b)));
    }

    public static Float multiply(Float a, Float b) {
        return narrow(multiply(widen(a), widen(b)));
    }

    public static Float divide(Float a, Float b) {
        return narrow(divide(widen(a), widen(b)));
    }

    public static Double negate(Double value) {
        return value == null ? null : -value;
    }

    public static Float negate(Float value) {
        return value == null ? null : -value;
    }

    public static Double abs(Double value) {
        return value == null ? null : Math.abs(value);
    }

    public static Float abs(Float value) {
        return value == null ? null : Math.abs(value);
    }

    /** Halves go to the even neighbour. */
    public static Double round(Double value) {
        return value == null ? null : Math.rint(value);
    }

    public static Double trunc(Double value) {
        return value != null && value < 0 ? ceil(value) : floor(value);
    }

    public static Double floor(Double value) {
        return value == null ? null : Math.floor(value);
    }

    public static Double ceil(Double value) {
        return value == null ? null : Math.ceil(value);
    }

    public static Double sign(Double value) {
        return value == null ? null : value > 0 ? 1.0 : value < 0 ? -1.0 : 0.0;
    }

    public static Double sqrt(Double value) {
        if (value != null && value < 0) {
            throw Maths.negativeRoot();
        }
        return value == null ? null : Math.sqrt(value);
    }

    public static Double pi() {
        return Math.PI;
    }

    /** One integer to the power of another, which the server gives as a double. */
    public static Double floatPower(Number base, Number exponent) {
        if (base == null || exponent == null) {
            return null;
        }
        double x = base.doubleValue();
        double y = exponent.doubleValue();
        if (x == 0 && y < 0) {
            throw Maths.zeroToNegativePower();
        }
        // Math.pow may be one step off the nearest double.
        double result = Math.abs(y) > LARGEST_EXPONENT
                ? Math.pow(x, y)
                : new BigDecimal(x).pow((int) y, MathContext.DECIMAL128).doubleValue();
        return checked(result, false, x == 0);
    }

    static Float narrow(Double value) {
        return value == null ? null : (float) checked(value.floatValue(), value.isInfinite(), value == 0);
    }

    private static Double widen(Float value) {
        return value == null ? null : value.doubleValue();
    }

    private static double checked(double result, boolean mayBeInfinite, boolean mayBeZero) {
        if (Double.isInfinite(result) && !mayBeInfinite) {
            throw new RoutineException("22003", "value out of range: overflow");
        }
        if (result == 0 && !mayBeZero) {
            throw new RoutineException("22003", "value out of range: underflow");
        }
        return result;
    }
}
