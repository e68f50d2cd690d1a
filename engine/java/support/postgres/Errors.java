package procport.support;

/** The server's errors that several classes raise, in its own words. */
final class Errors {

    private Errors() {}

    static RoutineException divisionByZero() {
        return new RoutineException("22012", "division by zero");
    }

    static RoutineException outOfRange(String type) {
        return new RoutineException("22003", type + " out of range");
    }

    static RoutineException timeOutOfRange(String type) {
        return new RoutineException("22008", type + " out of range");
    }

    static RoutineException fieldOutOfRange(String text) {
        return new RoutineException("22008", "date/time field value out of range: \"" + text + "\"");
    }

    static RoutineException invalidInput(String type, String text) {
        return new RoutineException("22P02", "invalid input syntax for type " + type + ": \"" + text + "\"");
    }

    static RoutineException invalidTime(String type, String text) {
        return new RoutineException("22007", "invalid input syntax for type " + type + ": \"" + text + "\"");
    }

    static RoutineException invalidParameter(String message) {
        return new RoutineException("22023", message);
    }

    /** For a value that the server takes and these classes cannot hold. It is no SQL error. */
    static UnsupportedOperationException unsupported(String what) {
        return new UnsupportedOperationException(what + " is not supported outside the database");
    }
}
