package procport;

import com.fasterxml.jackson.annotation.JsonProperty;

/** Read as `CompileError` in Python. */
record Problem(String file, Long line, String message, @JsonProperty("java_class") String javaClass, String member) {}
