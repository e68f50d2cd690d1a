package procport.support;

import java.math.BigDecimal;
import java.util.function.BinaryOperator;

/** Arithmetic on values whose type is known only at run time, such as user variables. */
public final class Untyped {

    private Untyped() {}

    public static Object addValues(Object a, Object b) {
        return apply(a, b, Numbers::add, Numbers::add, Numbers::add);
    }

    public static Object subtractValues(Object a, Object b) {
        return apply(a, b, Numbers::subtract, Numbers::subtract, Numbers::subtract);
    }

    public static Object multiplyValues(Object a, Object b) {
        return apply(a, b, Numbers::multiply, Numbers::multiply, Numbers::multiply);
    }

    private static Object apply(
            Object a,
            Object b,
            BinaryOperator<Long> integers,
            BinaryOperator<BigDecimal> decimals,
            BinaryOperator<Double> doubles) {
        Number x = Casts.asNumber(a);
        Number y = Casts.asNumber(b);
        if (Casts.isApproximate(x) || Casts.isApproximate(y)) {
            return doubles.apply(Casts.toDouble(x), Casts.toDouble(y));
        }
        if (x instanceof BigDecimal || y instanceof BigDecimal) {
            return decimals.apply(Casts.toDecimal(x), Casts.toDecimal(y));
        }
        return integers.apply(Casts.toBigint(x), Casts.toBigint(y));
    }
}
