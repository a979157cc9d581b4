import { checkNetwork } from './check-network.ts';
import { keepStore } from './keeper.ts';
import { relay } from './relay.ts';
import { serve } from './server.ts';

const [role, argument = ''] = process.argv.slice(2);

// Agents stop their own servers with `pkill node`, which must not find the guest.
process.title = 'warrant-guest';

if (role === 'serve') serve(JSON.parse(argument));
else if (role === 'relay') relay();
else if (role === 'keep') keepStore(argument);
else if (role === 'check-network') void checkNetwork().then(() => process.exit(0));
else throw new Error('Usage: guest.cjs serve SETTINGS | relay | keep FOLDER | check-network');
