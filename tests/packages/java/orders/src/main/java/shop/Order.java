package shop;

public record Order(String id, String customer, int cents) {}
