package shop;

import org.springframework.stereotype.Service;

@Service
public class Payments {
    public void charge(Order order) {
        if (order.cents() <= 0) {
            throw new IllegalArgumentException("nothing to charge for " + order.id());
        }
    }
}
