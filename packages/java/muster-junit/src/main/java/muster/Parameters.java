package muster;

import java.util.HashMap;
import java.util.Map;

/** The parameters of a control call. They never change: each method gives a changed copy. */
abstract sealed class Parameters permits Condition, Fault, RequestFilter {
    final Map<String, Object> values;

    Parameters(Map<String, Object> values) {
        this.values = values;
    }

    final Map<String, Object> with(String name, Object value) {
        var changed = new HashMap<>(values);
        changed.put(name, value);
        return Map.copyOf(changed);
    }

    @Override
    public final String toString() {
        return Json.write(values);
    }
}
