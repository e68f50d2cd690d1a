package procport.support;

import java.math.BigDecimal;
import java.time.LocalDateTime;

/** A JSON scalar, in the server's text form, on its way into a number or a date. SQL's NULL stays NULL. */
public final class JsonCasts {

    private JsonCasts() {}

    /** A JSON number with a fraction is a DOUBLE, so its halves round to the even neighbour. */
    public static BigDecimal jsonInteger(String json) {
        if (json == null) {
            return null;
        }
        if (json.startsWith("\"") && !NumberText.whole(unquoted(json)).isClean()) {
            throw invalid("INTEGER");
        }
        BigDecimal number = jsonNumber(json);
        return json.contains(".") ? Casts.whole(number.doubleValue()) : number;
    }

    public static BigDecimal jsonNumber(String json) {
        if (json == null) {
            return null;
        }
        NumberText number =
                NumberText.fractional(json.equals("true") ? "1" : json.equals("false") ? "0" : unquoted(json));
        if (!number.isClean()) {
            throw invalid("DECIMAL");
        }
        return number.toDecimal();
    }

    public static LocalDateTime jsonDateTime(String json) {
        if (json == null) {
            return null;
        }
        DateText date = DateText.read(unquoted(json));
        if (!json.startsWith("\"") || !date.clean()) {
            throw invalid("DATE/TIME/DATETIME/TIMESTAMP");
        }
        return DateText.moment(date.value());
    }

    private static String unquoted(String json) {
        return json.startsWith("\"") ? json.substring(1, json.length() - 1) : json;
    }

    private static RoutineException invalid(String type) {
        return new RoutineException("22018", 3156, "Invalid JSON value for CAST to " + type);
    }
}
