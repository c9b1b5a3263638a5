// A comparison is nothing but blocks.

fill(byId("diff"), drawCards(DATA));
