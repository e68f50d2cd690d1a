package procport.support;

/** Arithmetic on real and double precision. Unlike in Java, overflow, underflow and division by zero are errors. */
public final class Floats {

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

    public static Double powerOfTwo(Integer exponent) {
        return exponent == null ? null : checked(Math.scalb(1.0, exponent), false, false);
    }

    public static Double powerOfTen(Integer exponent) {
        if (exponent == null) {
            return null;
        }
        double nearest = Double.parseDouble("1e" + exponent);
        // For these two, the C library that the server uses gives the next double up.
        return checked(exponent == 23 || exponent == 210 ? Math.nextUp(nearest) : nearest, false, false);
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
