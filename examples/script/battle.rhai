world.find_mut("a").hp = 1;

let a = world.find_mut("a");
let b = world.find_mut("b");
a.attack(b);
b.attack(a);
try { b.attack(a) } catch (error) { print(error) }

world.each(|unit| print(`${unit.name} has ${unit.hp} hp`));
