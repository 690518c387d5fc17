package muster;

import java.util.Map;

/** Chooses from the request log: {@code RequestFilter.all().api("Produce").limit(5)}. */
public final class RequestFilter extends Parameters {
    private RequestFilter(Map<String, Object> values) {
        super(values);
    }

    /** Matches every request. */
    public static RequestFilter all() {
        return new RequestFilter(Map.of());
    }

    /** Only this API, such as Produce. */
    public RequestFilter api(String name) {
        return new RequestFilter(with("api", name));
    }

    /** Only this client.id. */
    public RequestFilter client(String id) {
        return new RequestFilter(with("client", id));
    }

    public RequestFilter group(String id) {
        return new RequestFilter(with("group", id));
    }

    /** Only the latest so many. */
    public RequestFilter limit(int count) {
        return new RequestFilter(with("limit", count));
    }
}
