package muster;

import java.io.Serial;

/** The broker did not start, could not be reached, or refused a call. */
public final class MusterException extends RuntimeException {
    @Serial private static final long serialVersionUID = 1;

    private final int status;

    MusterException(String reason) {
        this(reason, 0);
    }

    MusterException(String reason, int status) {
        super(reason);
        this.status = status;
    }

    MusterException(String reason, Exception cause) {
        super(reason + ": " + cause.getMessage(), cause);
        this.status = 0;
    }

    /** The HTTP status of a refused call, or else 0. */
    public int status() {
        return status;
    }
}
